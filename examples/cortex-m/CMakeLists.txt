cmake_minimum_required(VERSION 3.16)
project(pid C)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_library(pid STATIC src/pid.c)
target_include_directories(pid PUBLIC src)
target_compile_definitions(pid PRIVATE NDEBUG)
target_compile_options(pid PRIVATE -O2 -Wall -Wdouble-promotion)
