cmake_minimum_required(VERSION 3.22)

file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(ringspark VERSION ${version} LANGUAGES CXX)

option(RINGSPARK_JAR "Build the Spark jar too (needs a JDK and Maven)" ON)
option(RINGSPARK_TESTS "Build the native tests (needs GoogleTest)" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_subdirectory(native)
install(TARGETS ringspark LIBRARY DESTINATION ringspark/lib)
install(FILES cluster_configs/spark-defaults.conf DESTINATION ringspark/lib/cluster_configs)
install(DIRECTORY cluster_configs/sizes DESTINATION ringspark/lib/cluster_configs)

if(RINGSPARK_JAR)
  include(spark-jobs/jvm/jar.cmake)
endif()
