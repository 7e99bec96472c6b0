#include <fmt/core.h>

#include <filesystem>
#include <memory>

#include "base/system/output.hpp"
#include "cli/framework/help.hpp"

namespace gpuforensics::cli {
namespace {

void write_manual(const std::filesystem::path& path, std::string_view text) {
  base::make_folder(path.parent_path());
  base::write_output({.path = path, .signature = "(?is).*gpuforensics", .is_public = true}, text);
}

Exit run_manuals(const std::filesystem::path& folder) {
  const Command program = program_command(all_commands());
  for (const ManualPage& page : manual_pages())
    write_manual(folder / fmt::format("man/man{1}/{0}.{1}", page.name, page.section),
                 man_page(page, program));
  write_manual(folder / "bash-completion/completions/gpuforensics", bash_completion(program));
  write_manual(folder / "zsh/site-functions/_gpuforensics", zsh_completion(program));
  write_manual(folder / "fish/vendor_completions.d/gpuforensics.fish", fish_completion(program));
  return Exit::ok;
}

}  // namespace

Command manuals_command() {
  const auto folder = std::make_shared<std::string>();
  return {.name = "manuals",
          .group = "Extend",
          .options = {{"DIR", "", "The folder to write below", folder.get(), true}},
          .run = [folder] { return run_manuals(*folder); }};
}

}  // namespace gpuforensics::cli
