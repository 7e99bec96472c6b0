# Toolchain file for building on x86-64 for 64-bit Arm, as `./dev arm` does. CMAKE_SYSROOT must name a folder that
# holds the Arm libraries, such as packaging/sysroot makes.
if(NOT CMAKE_SYSROOT)
  message(FATAL_ERROR "Give -DCMAKE_SYSROOT=FOLDER, where the Arm libraries are. `./dev arm` does it all.")
endif()

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)

# The build runs programs that it has built. The scanner's database, for one, is valid only on the architecture
# that compiled it. qemu's default processor has pointer authentication, which is slow to emulate.
find_program(QEMU_AARCH64 qemu-aarch64 REQUIRED NO_CMAKE_FIND_ROOT_PATH)
set(CMAKE_CROSSCOMPILING_EMULATOR "${QEMU_AARCH64}" -cpu neoverse-n1 -L "${CMAKE_SYSROOT}")

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${CMAKE_SYSROOT}")
set(ENV{PKG_CONFIG_LIBDIR} "${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig")
