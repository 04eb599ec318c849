# Builds the examples against an installed Heaviside, or else against the one that they are part of.
cmake_minimum_required(VERSION 3.19)
project(examples C)

find_package(heaviside 0.1 QUIET)
if(NOT heaviside_FOUND)
    add_subdirectory(.. heaviside)
endif()
set(LINKAGE static CACHE STRING "static or shared")

add_executable(translate translate.c)
target_link_libraries(translate PRIVATE heaviside::${LINKAGE})

add_executable(warm warm.c)
target_link_libraries(warm PRIVATE heaviside::${LINKAGE})
