include(GNUInstallDirs)

# The program writes its own man pages and completions.
set(share "${PROJECT_BINARY_DIR}/share")
set(manuals "${share}/man/man1/gpuforensics.1")
add_custom_command(OUTPUT ${manuals} COMMAND gpuforensics manuals "${share}" DEPENDS gpuforensics
                   COMMENT "Writing man pages and completions")
add_custom_target(manuals ALL DEPENDS ${manuals})

install(TARGETS gpuforensics)
install(DIRECTORY "${share}/" DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}")
install(DIRECTORY ../schemas ../examples DESTINATION "${CMAKE_INSTALL_DATADIR}/gpuforensics" USE_SOURCE_PERMISSIONS)
install(DIRECTORY ../docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY ../man DESTINATION "${CMAKE_INSTALL_DOCDIR}" FILES_MATCHING PATTERN *.md)
install(FILES ../README.md ../CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DOCDIR}" OPTIONAL)
install(FILES ../LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)

if(NOT GPUFORENSICS_SANITIZE)
  add_executable(launcher EXCLUDE_FROM_ALL launcher.cpp)
  target_link_options(launcher PRIVATE -static -s)
endif()

list(TRANSFORM CMAKE_CROSSCOMPILING_EMULATOR REPLACE ".+" "'\\0'" OUTPUT_VARIABLE emulator_words)
list(JOIN emulator_words " " emulator_words)
configure_file(target.sh.in target.sh @ONLY)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gpuforensics contributors")
set(CPACK_PACKAGE_DESCRIPTION
    "Collects the logs of a failed job into a hashed bundle, redacts it,\nand names the root cause offline.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(CMAKE_SYSROOT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${CMAKE_SYSROOT}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openssh-client)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/debian-layout.cmake")
include(CPack)
