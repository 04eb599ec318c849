# Builds and installs the C library. Its targets are heaviside::static and heaviside::shared, whether
# you use find_package(heaviside) or add_subdirectory.
cmake_minimum_required(VERSION 3.19)

get_filename_component(workspace "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
file(STRINGS "${workspace}/Cargo.toml" version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(heaviside VERSION ${version} LANGUAGES C
    DESCRIPTION "Recompiles NVIDIA Maxwell shaders to Vulkan SPIR-V")

set(HEAVISIDE_CARGO_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(HEAVISIDE_RUST_TARGET "" CACHE STRING "Rust's name for the target, if that is not the host")
set(HEAVISIDE_ARCHIVE "" CACHE FILEPATH "A static library that Cargo has built, to use in place of Cargo")
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(HEAVISIDE_INSTALL "Install the libraries, the header and the package files" ${is_top_level})

include(GNUInstallDirs)

# What Rust's standard library links with.
if(WIN32)
    set(system_libraries advapi32 bcrypt dbghelp ntdll userenv ws2_32)
elseif(APPLE OR ANDROID)
    set(system_libraries ${CMAKE_DL_LIBS} m)
else()
    set(system_libraries pthread ${CMAKE_DL_LIBS} m)
endif()

if(MSVC)
    set(cargo_name heaviside_capi.lib)
    set(static_name heaviside_static.lib)
else()
    set(cargo_name libheaviside_capi.a)
    set(static_name libheaviside.a)
endif()

if(HEAVISIDE_ARCHIVE)
    set(archive "${HEAVISIDE_ARCHIVE}")
    add_custom_target(heaviside_cargo)
else()
    if(CMAKE_CROSSCOMPILING AND NOT HEAVISIDE_RUST_TARGET)
        message(FATAL_ERROR "Set HEAVISIDE_RUST_TARGET, for example to aarch64-linux-android")
    endif()
    find_program(HEAVISIDE_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)
    string(REGEX REPLACE "^dev$" debug profile_folder "${HEAVISIDE_CARGO_PROFILE}")
    get_filename_component(archive
        "${PROJECT_BINARY_DIR}/cargo/${HEAVISIDE_RUST_TARGET}/${profile_folder}/${cargo_name}" ABSOLUTE)
    if(HEAVISIDE_RUST_TARGET)
        set(target_flag --target ${HEAVISIDE_RUST_TARGET})
    endif()
    # It always runs, since only Cargo knows what is stale.
    add_custom_target(heaviside_cargo
        COMMAND "${HEAVISIDE_CARGO}" rustc --locked --package heaviside-capi --lib --crate-type staticlib
            --profile ${HEAVISIDE_CARGO_PROFILE} --target-dir "${PROJECT_BINARY_DIR}/cargo" ${target_flag}
        BYPRODUCTS "${archive}"
        WORKING_DIRECTORY "${workspace}"
        USES_TERMINAL VERBATIM)
endif()

add_library(heaviside_static INTERFACE)
target_link_libraries(heaviside_static INTERFACE
    "$<BUILD_INTERFACE:${archive}>"
    "$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/${static_name}>"
    ${system_libraries})

# The shared library is linked here from the archive, so that CMake names and versions it as each
# system expects. It exports the header's functions, and a table of them draws them from the archive.
set(header "${PROJECT_SOURCE_DIR}/include/heaviside.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
file(STRINGS "${header}" declarations REGEX "^[a-z].*heaviside_[a-z0-9_]+\\(")
string(REGEX MATCHALL "heaviside_[a-z0-9_]+" functions "${declarations}")
list(JOIN functions ", (Function)" table)
file(CONFIGURE OUTPUT exports.c CONTENT [[
#include <heaviside.h>
typedef void (*Function)(void);
const Function exported_functions[] = {(Function)@table@};
]] @ONLY)
add_library(heaviside_shared SHARED "${PROJECT_BINARY_DIR}/exports.c")
target_link_libraries(heaviside_shared PRIVATE "${archive}" ${system_libraries})
if(WIN32)
    list(JOIN functions "\n" names)
    file(CONFIGURE OUTPUT exports.def CONTENT "EXPORTS\n${names}\n")
    target_sources(heaviside_shared PRIVATE "${PROJECT_BINARY_DIR}/exports.def")
elseif(APPLE)
    target_link_options(heaviside_shared PRIVATE "LINKER:-dead_strip,-exported_symbol,_heaviside_*")
else()
    file(CONFIGURE OUTPUT exports.map CONTENT "{ global: heaviside_*; local: *; };\n")
    target_link_options(heaviside_shared PRIVATE
        "LINKER:--gc-sections,--version-script=${PROJECT_BINARY_DIR}/exports.map")
endif()
# No release breaks a program, so the SONAME never changes.
set_target_properties(heaviside_shared PROPERTIES OUTPUT_NAME heaviside VERSION ${PROJECT_VERSION} SOVERSION 0)
if(NOT HEAVISIDE_INSTALL)
    set_target_properties(heaviside_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

foreach(kind static shared)
    add_library(heaviside::${kind} ALIAS heaviside_${kind})
    add_dependencies(heaviside_${kind} heaviside_cargo)
    set_property(TARGET heaviside_${kind} PROPERTY EXPORT_NAME ${kind})
    target_include_directories(heaviside_${kind} INTERFACE
        "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endforeach()
target_include_directories(heaviside_shared PRIVATE include)

if(HEAVISIDE_INSTALL)
    set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/heaviside")
    install(TARGETS heaviside_static heaviside_shared EXPORT heaviside)
    install(FILES "${archive}" TYPE LIB RENAME ${static_name})
    install(FILES "${header}" TYPE INCLUDE)
    install(EXPORT heaviside NAMESPACE heaviside:: FILE heaviside-config.cmake DESTINATION "${package_folder}")
    include(CMakePackageConfigHelpers)
    write_basic_package_version_file(heaviside-config-version.cmake COMPATIBILITY AnyNewerVersion)
    install(FILES "${PROJECT_BINARY_DIR}/heaviside-config-version.cmake" DESTINATION "${package_folder}")

    # Its paths start from its own folder, so that it holds under any prefix.
    file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    list(JOIN system_libraries " -l" private_libraries)
    file(CONFIGURE OUTPUT heaviside.pc CONTENT [[
libdir=${pcfiledir}/..
includedir=${libdir}/@to_headers@

Name: heaviside
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} -lheaviside
Libs.private: -l@private_libraries@
]] @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/heaviside.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
