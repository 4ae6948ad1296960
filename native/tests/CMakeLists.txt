# Debian's GoogleTest sources serve every compiler and target, cross-compilers included.
find_path(GOOGLETEST_SOURCE src/gtest-all.cc PATHS /usr/src/googletest/googletest
          NO_CMAKE_FIND_ROOT_PATH REQUIRED)
add_library(googletest STATIC ${GOOGLETEST_SOURCE}/src/gtest-all.cc
                              ${GOOGLETEST_SOURCE}/src/gtest_main.cc)
target_include_directories(googletest SYSTEM PUBLIC ${GOOGLETEST_SOURCE}/include
                           PRIVATE ${GOOGLETEST_SOURCE})
target_compile_options(googletest PRIVATE -O0 -w)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(native_tests ${test_sources} ${objects})
set_source_files_properties(${test_sources} PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(native_tests PRIVATE googletest Threads::Threads)

add_executable(ring_pipe ring_pipe.cpp ${objects})
target_link_libraries(ring_pipe PRIVATE Threads::Threads)

# Needs clang and the flags of build/sanitize, so make/native.mk builds it by name.
add_executable(fuzz_ring_parser EXCLUDE_FROM_ALL fuzz_ring_parser.cpp ${objects})
target_link_options(fuzz_ring_parser PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_ring_parser PRIVATE Threads::Threads)
