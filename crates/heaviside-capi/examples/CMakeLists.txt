# Builds translate.c against the static library. First: cargo build --release -p heaviside-capi
cmake_minimum_required(VERSION 3.16)
project(translate C)

set(HEAVISIDE_CAPI "${CMAKE_CURRENT_SOURCE_DIR}/.." CACHE PATH "The heaviside-capi crate")
set(HEAVISIDE_LIBRARIES "${HEAVISIDE_CAPI}/../../target/release" CACHE PATH "Cargo's output")

find_package(Threads REQUIRED)
add_library(heaviside STATIC IMPORTED)
set_target_properties(heaviside PROPERTIES
    IMPORTED_LOCATION "${HEAVISIDE_LIBRARIES}/libheaviside_capi.a"
    INTERFACE_INCLUDE_DIRECTORIES "${HEAVISIDE_CAPI}/include")
target_link_libraries(heaviside INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)

add_executable(translate translate.c)
target_link_libraries(translate PRIVATE heaviside)
