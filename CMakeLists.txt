cmake_minimum_required(VERSION 3.25)
project(pricefeed VERSION 0.3.0 DESCRIPTION "Imports shops' price feeds for a price comparison site" LANGUAGES CXX)

option(PRICEFEED_TESTS "Build the unit tests" OFF)
option(PRICEFEED_FUZZERS "Build the fuzzers, which takes clang" OFF)
option(PRICEFEED_WERROR "Treat warnings as errors" OFF)
option(CMAKE_UNITY_BUILD "Compile each folder as one file" ON)
set(PRICEFEED_SANITIZE "" CACHE STRING "The value of -fsanitize")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -fvect-cost-model=dynamic -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -fstack-protector-strong
                    $<$<BOOL:${PRICEFEED_WERROR}>:-Werror>)

include(cmake/sanitize.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET
  expat fmt libarchive libcrypto libcurl libisal libpq librabbitmq libutf8proc libxml-2.0 libxxhash pugixml re2 spdlog sqlite3 tomlplusplus)
pkg_check_modules(daemon_libraries REQUIRED IMPORTED_TARGET libjwt libmicrohttpd libsystemd)
find_library(simdjson simdjson REQUIRED)
find_library(cctz cctz REQUIRED)
foreach(header CLI/CLI.hpp cctz/time_zone.h kainjow/mustache.hpp libfccp/csv.h nlohmann/json.hpp)
  find_file(path_of_${header} ${header})
  if(NOT path_of_${header})
    message(FATAL_ERROR "The header ${header} is missing. `./dev build` installs all libraries.")
  endif()
endforeach()

function(embed output pattern header function)
  file(GLOB paths CONFIGURE_DEPENDS ${pattern})
  add_custom_command(OUTPUT ${output}
    COMMAND "${CMAKE_COMMAND}" "-DPATTERN=${PROJECT_SOURCE_DIR}/${pattern}" -DHEADER=${header} -DFUNCTION=${function}
            -DOUTPUT=${output} -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    DEPENDS cmake/embed.cmake ${paths}
    VERBATIM)
endfunction()
embed(presets.cpp config/presets/*.toml base/os/build_info.hpp pricefeed::build_info::presets)
embed(languages.cpp config/languages/*.toml base/os/build_info.hpp pricefeed::build_info::languages)
embed(web_files.cpp daemon/web/files/* web/templates.hpp pricefeed::web::files)

file(GLOB_RECURSE core_files CONFIGURE_DEPENDS core/*.cpp core/*.hpp)
file(GLOB data_files CONFIGURE_DEPENDS config/presets/*.toml config/languages/*.toml)

add_custom_command(OUTPUT build_info.cpp
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DVERSION=${PROJECT_VERSION}" -DOUTPUT=build_info.cpp
          -P "${PROJECT_SOURCE_DIR}/cmake/build_info.cmake"
  DEPENDS cmake/build_info.cmake ${core_files} ${data_files}
  VERBATIM)
add_library(core STATIC ${core_files} build_info.cpp presets.cpp languages.cpp)
target_include_directories(core PUBLIC core)
# fast-cpp-csv-parser shortens a file name on purpose.
target_compile_options(core PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-truncation>)
target_link_libraries(core PUBLIC "${cctz}" "${simdjson}" PkgConfig::libraries Threads::Threads)

file(GLOB_RECURSE daemon_files CONFIGURE_DEPENDS daemon/*.cpp)
list(FILTER daemon_files EXCLUDE REGEX "/main\\.cpp$")
add_library(program STATIC ${daemon_files} web_files.cpp)
target_include_directories(program PUBLIC daemon)
target_link_libraries(program PUBLIC core PkgConfig::daemon_libraries)

# A folder's files are compiled together, which takes half the time. A group ends at 36 kB of source, so that one changed line
# is soon rebuilt. -DCMAKE_UNITY_BUILD=OFF compiles file by file.
set_target_properties(core program PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(file IN LISTS core_files daemon_files)
  if(file MATCHES "([a-z]+)/[a-z0-9_]+\\.cpp$")
    set(name ${CMAKE_MATCH_1})
    file(SIZE ${file} size)
    math(EXPR bytes_in_${name} "0${bytes_in_${name}} + ${size}")
    math(EXPR part "(${bytes_in_${name}} - ${size} / 2) / 36000")
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${name}${part})
  endif()
endforeach()
set(usual_headers <algorithm> <chrono> <filesystem> <functional> <map> <optional> <ranges> <set> <span> <stop_token> <string>
                  <unordered_map> <vector> <fmt/format.h>)
if(CMAKE_UNITY_BUILD)
  target_precompile_headers(core PRIVATE ${usual_headers})
  target_precompile_headers(program PRIVATE ${usual_headers})
endif()

add_executable(pricefeed daemon/main.cpp)
target_link_libraries(pricefeed PRIVATE program)

if(PRICEFEED_TESTS)
  file(GLOB_RECURSE test_files CONFIGURE_DEPENDS tests/unit/*.cpp)
  find_file(catch2 catch2/catch.hpp REQUIRED)
  find_library(rapidcheck rapidcheck REQUIRED)
  add_executable(unit-tests ${test_files})
  set_target_properties(unit-tests PROPERTIES UNITY_BUILD OFF)
  target_include_directories(unit-tests PRIVATE tests/unit)
  target_compile_options(unit-tests PRIVATE -O0)
  target_link_libraries(unit-tests PRIVATE program "${rapidcheck}")
  add_executable(tune-titles EXCLUDE_FROM_ALL tests/tuning/labelled_set.cpp tests/tuning/tune_titles.cpp)
  target_link_libraries(tune-titles PRIVATE core z)
  add_executable(tune-pages EXCLUDE_FROM_ALL tests/tuning/tune_pages.cpp)
  target_link_libraries(tune-pages PRIVATE core)
  add_library(faults MODULE tests/faults/faults.cpp)
  target_compile_options(faults PRIVATE -fno-sanitize=all)
  target_link_options(faults PRIVATE -fno-sanitize=all)
endif()

if(PRICEFEED_FUZZERS)
  # The CSV library's block is a constant, which a copy of its header makes small.
  file(READ "${path_of_libfccp/csv.h}" csv_library)
  string(REPLACE "block_len = 1<<24" "block_len = 512" csv_library "${csv_library}")
  file(CONFIGURE OUTPUT small/libfccp/csv.h CONTENT "${csv_library}" @ONLY)
  target_include_directories(core SYSTEM BEFORE PRIVATE "${PROJECT_BINARY_DIR}/small")
  target_compile_definitions(core PUBLIC FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION CSV_IO_NO_THREAD)
  target_compile_options(core PUBLIC -O1)
  add_custom_target(fuzzers)
  foreach(name feed price rule)
    add_executable(fuzz-${name} tests/fuzz/${name}.cpp)
    target_link_libraries(fuzz-${name} PRIVATE core -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz-${name})
  endforeach()
endif()

include(cmake/install.cmake)
