# Formats PAGES with LOWDOWN, and writes the C++ source that defines cli::manual_pages() to OUTPUT.
set(entries "")
foreach(page ${PAGES})
  get_filename_component(name "${page}" NAME_WE)
  string(REGEX REPLACE ".*/man(.)/[^/]*$" "\\1" section "${page}")
  file(READ "${page}" markdown)
  execute_process(COMMAND "${LOWDOWN}" -tman --out-no-smarty --nroff-nolinks --parse-no-metadata --parse-no-super
                          --parse-no-autolink "${page}" OUTPUT_VARIABLE roff COMMAND_ERROR_IS_FATAL ANY)
  # A terminal has no second font for code, so code is bold, and a block of it is indented.
  string(REPLACE "\\fC" "\\fB" roff "${roff}")
  string(REPLACE "\n.EX\n" "\n.RS 4\n.EX\n" roff "${roff}")
  string(REPLACE "\n.EE\n" "\n.EE\n.RE\n" roff "${roff}")
  # A table's last column takes the rest of the line. It has no frame, since a framed one must fit on one page.
  string(REGEX REPLACE " expand allbox;\n([lb ]+)\n([l ]+)\\.\n" ";\n\\1x\n\\2x.\n" roff "${roff}")
  string(APPEND entries "{\"${name}\", ${section}, R\"page(${markdown})page\", R\"page(${roff})page\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"cli/framework/pages.hpp\"

std::span<const gpuforensics::cli::ManualPage> gpuforensics::cli::manual_pages() {
  static const ManualPage pages[] = {\n${entries}};
  return pages;
}
")
