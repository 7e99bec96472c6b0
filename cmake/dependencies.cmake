find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(BZip2 REQUIRED)

foreach(module libarchive libzstd zlib liblzma re2 libhs yaml-cpp pugixml libcurl sqlite3 icu-uc)
  pkg_check_modules(${module} REQUIRED IMPORTED_TARGET ${module})
endforeach()
pkg_check_modules(cpp-httplib REQUIRED IMPORTED_TARGET cpp-httplib>=0.11.4)

# These two ship neither a CMake package nor a pkg-config file.
find_library(CCTZ_LIBRARY cctz REQUIRED)
find_library(SVM_LIBRARY svm REQUIRED)
# Only its header is used.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
