# Takes in the modules as love-android does, but for this machine.
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES C CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LUAJIT REQUIRED luajit)
add_library(luajit INTERFACE)
target_include_directories(luajit INTERFACE ${LUAJIT_INCLUDE_DIRS})

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
add_subdirectory(${MODULES}/prowl_core prowl_core)
add_subdirectory(${MODULES}/prowl_import prowl_import)
add_subdirectory(${MODULES}/prowl_bake prowl_bake)
