# Programs that make/schemes.mk builds by name.
add_executable(constant_time EXCLUDE_FROM_ALL constant_time.cpp)
target_link_libraries(constant_time PRIVATE ringspark)

add_executable(fuzz_schemes EXCLUDE_FROM_ALL fuzz_schemes.cpp ${objects})
target_link_options(fuzz_schemes PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_schemes PRIVATE Threads::Threads)
