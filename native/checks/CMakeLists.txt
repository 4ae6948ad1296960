# Programs that make/schemes.mk builds by name.
add_executable(constant_time EXCLUDE_FROM_ALL constant_time.cpp)
target_link_libraries(constant_time PRIVATE ringspark)

foreach(fuzzer fuzz_schemes fuzz_classic)
  add_executable(${fuzzer} EXCLUDE_FROM_ALL ${fuzzer}.cpp ${objects})
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${fuzzer} PRIVATE Threads::Threads)
endforeach()
