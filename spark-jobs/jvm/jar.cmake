# Builds ringspark.jar in two steps, so that a change to the C++ does not rerun Maven:
# Maven merges our classes with JNA's, then `jar` adds the library where Library.java looks.
find_program(MAVEN mvn)
find_program(JAR_TOOL jar HINTS ENV JAVA_HOME PATH_SUFFIXES bin)
if(NOT MAVEN OR NOT JAR_TOOL)
  message(FATAL_ERROR "The Spark jar needs JDK 17+ and Maven: apt install default-jdk-headless maven")
endif()

set(jvm_source ${CMAKE_CURRENT_LIST_DIR})
set(jvm_build ${CMAKE_BINARY_DIR}/jvm)
set(classes_jar ${jvm_build}/maven/ringspark-classes.jar)
set(full_jar ${jvm_build}/ringspark.jar)

# The list is an input too, so that deleting a source rebuilds the jar.
file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS ${jvm_source}/src/main/*)
file(CONFIGURE OUTPUT ${jvm_build}/sources.txt CONTENT "${java_sources}")

add_custom_command(
  OUTPUT ${classes_jar}
  COMMAND ${MAVEN} --batch-mode --quiet -Drevision=${PROJECT_VERSION}
          -Dringspark.target=${jvm_build}/maven compile jar:jar shade:shade
  WORKING_DIRECTORY ${jvm_source}
  DEPENDS ${jvm_source}/pom.xml ${java_sources} ${jvm_build}/sources.txt
  COMMENT "Compiling the Spark functions"
  VERBATIM)

# JNA's name for this platform, such as linux-x86-64.
string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" platform)
string(REGEX REPLACE "x86_64|amd64" "x86-64" platform ${platform})
string(REPLACE "arm64" "aarch64" platform ${platform})
set(library_folder org/ringspark/lib/${platform})

add_custom_command(
  OUTPUT ${full_jar}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${library_folder}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:ringspark> ${library_folder}
  COMMAND ${CMAKE_COMMAND} -E copy ${classes_jar} unfinished.jar
  COMMAND ${JAR_TOOL} --update --file unfinished.jar ${library_folder}
  COMMAND ${CMAKE_COMMAND} -E rename unfinished.jar ${full_jar}
  WORKING_DIRECTORY ${jvm_build}
  DEPENDS ${classes_jar} ringspark
  COMMENT "Adding the library to ringspark.jar"
  VERBATIM)

add_custom_target(jar ALL DEPENDS ${full_jar})
install(FILES ${full_jar} DESTINATION ringspark/lib)
