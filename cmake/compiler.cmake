string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# The same evidence gives the same verdict on every processor. On Arm, `char` would otherwise be unsigned, and
# a * b + c would be one instruction that rounds once instead of twice.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
                    -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these two inside std::string and std::optional on correct code.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  # In a unity build it takes every source file for a header.
  add_compile_options(-Wno-subobject-linkage)
else()
  add_compile_options(-Wshadow)
endif()
if(GPUFORENSICS_WERROR)
  add_compile_options(-Werror)
endif()

if(GPUFORENSICS_SANITIZE)
  add_compile_options(-fsanitize=${GPUFORENSICS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS GPUFORENSICS_SANITIZED)
  add_link_options(-fsanitize=${GPUFORENSICS_SANITIZE})
endif()
