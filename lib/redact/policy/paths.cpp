#include "redact/policy/paths.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

using Parts = std::vector<std::string_view>;

/// Each stretch of `name` that holds only runs which `is_public` refuses.
template <typename IsPublic>
Parts private_stretches(std::string_view name, IsPublic is_public) {
  Parts stretches;
  bool is_open = false;
  for (const std::string_view run : runs_in(name)) {
    if (is_public(run)) {
      is_open = false;
    } else if (std::exchange(is_open, true)) {
      stretches.back() = {stretches.back().data(), run.data() + run.size()};
    } else {
      stretches.push_back(run);
    }
  }
  return stretches;
}

Parts components_of(std::string_view path, std::string_view separators) {
  Parts components;
  for (std::size_t at = 0; at < path.size();) {
    const std::size_t end = std::min(path.find_first_of(separators, at), path.size());
    if (end > at) components.push_back(path.substr(at, end - at));
    at = end + 1;
  }
  return components;
}

/// The Hugging Face cache's "models--OWNER--NAME".
bool is_cached_public_model(const Vocabulary& vocabulary, std::string_view name) {
  const std::size_t first = name.find("--");
  const std::size_t second = name.rfind("--");
  return first != std::string_view::npos && second > first + 2 &&
         vocabulary.is_public_folder(name.substr(0, first)) &&
         vocabulary.lists(WordList::owner, name.substr(first + 2, second - first - 2));
}

bool opens_library_tree(const Parts& components, std::size_t index) {
  const std::string_view name = components[index];
  return name == "site-packages" || name == "dist-packages" ||
         (index > 0 && components[index - 1].starts_with("lib") && name.starts_with("python") &&
          name.size() > 6 && base::is_digit(name[6]));
}

/// `may_start_with_owner`: as a repository, an image or a path on a hosting site does.
Parts private_components(const Vocabulary& vocabulary, const Parts& components, bool may_start_with_owner) {
  static const base::Regex native_source(R"(.*\.(?:c|cc|cpp|cxx|h|hpp|cu|cuh|hip))");
  Parts parts;
  const bool is_code = !components.empty() && names_code(components.back());
  const bool is_native = is_code && native_source.matches(components.back());
  bool is_in_package = false;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const std::string_view name = components[i];
    const bool is_last = i + 1 == components.size();
    if (opens_library_tree(components, i) || (is_last && is_code)) break;
    if (may_start_with_owner && vocabulary.lists(WordList::owner, name)) break;
    may_start_with_owner = may_start_with_owner && (name == "api" || name == "models" || name == "datasets");
    is_in_package = is_in_package || (is_code && vocabulary.lists(WordList::package, name));
    if (vocabulary.is_public_folder(name) || is_cached_public_model(vocabulary, name)) continue;
    // The folders of a library's own source tree have ordinary words for names.
    if ((is_in_package || is_native) && !base::contains(name, "-") && vocabulary.is_public(name)) continue;
    if (is_last && has_extension(name)) {
      base::append(parts, private_parts_of_file_name(vocabulary, name));
    } else {
      parts.push_back(name);
    }
  }
  return parts;
}

/// `rest` follows the scheme. Its host, user and secrets have been replaced already.
Parts private_parts_of_address(const Policy& policy, const Vocabulary& vocabulary, std::string_view rest) {
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  const std::string_view host = authority.substr(authority.rfind('@') + 1);
  const std::string domain = base::lower(host.substr(0, host.find(':')));
  const bool is_hosting = !listed_tail(policy.hosting_domains, domain).empty();
  const bool is_public = !listed_tail(policy.public_domains, domain).empty();
  if (is_public && !is_hosting) return {};
  const bool has_host = is_public || base::contains(host, ".") || base::contains(host, "_");
  if (has_host) rest.remove_prefix(authority.size());
  const std::size_t query = std::min(rest.find_first_of("?#"), rest.size());
  Parts parts =
      private_components(vocabulary, components_of(rest.substr(0, query), "/:@"), is_hosting || !has_host);
  for (const std::string_view pair : components_of(rest.substr(query), "?#&;")) {
    const std::string_view value = pair.substr(pair.find('=') + 1);
    if (!vocabulary.is_public(value)) parts.push_back(value);
  }
  return parts;
}

}  // namespace

std::string_view listed_tail(const WordSet& list, std::string_view name) {
  while (!list.contains(name)) {
    const std::size_t dot = name.find('.');
    if (dot == std::string_view::npos) return {};
    name.remove_prefix(dot + 1);
  }
  return name;
}

bool names_code(std::string_view file_name) {
  static const base::Regex code(
      R"([\w.+-]+\.(?:py|pyx|sh|bash|sbatch|slurm|pbs|c|cc|cpp|cxx|h|hpp|cu|cuh|hip|rs|go|jl|)"
      R"(f90|F90|ko|so(?:\.\d+)*))");
  return base::contains(file_name, ".") && code.matches(file_name);
}

bool has_extension(std::string_view file_name) {
  static const base::Regex file(
      R"(.*[^/.]\.(?:jsonl?|ya?ml|toml|ini|cfg|txt|md|csv|tsv|xml|html|log|out|err|gz|zst|xz|bz2|tar|tgz|zip|)"
      R"(pth?|ckpt|bin|safetensors|pkl|np[yz]|arrow|parquet|idx|h5|hdf5|onnx|gguf|sif|sqsh|whl|git|db|png|jpg))");
  return base::contains(file_name, ".") && file.matches(file_name);
}

Parts private_parts_of_path(const Policy& policy, const Vocabulary& vocabulary, std::string_view path) {
  if (const std::size_t scheme = path.find("://"); scheme != std::string_view::npos) {
    path.remove_prefix(scheme + 3);
    if (!path.starts_with('/')) return private_parts_of_address(policy, vocabulary, path);
  }
  const std::string folder = std::string(path) + '/';
  const auto is_below = [&](const base::Regex& trees) { return trees.occurs_in(folder); };
  if (std::ranges::any_of(policy.public_trees, is_below)) return {};
  const Parts components = components_of(path, "/\\");
  const bool is_relative = !path.empty() && base::is_alnum(path.front());
  if (is_relative && !listed_tail(policy.public_domains, base::lower(components.front())).empty())
    return private_parts_of_address(policy, vocabulary, path);
  return private_components(vocabulary, components, is_relative && components.size() == 2);
}

Parts private_parts_of_file_name(const Vocabulary& vocabulary, std::string_view name) {
  if (vocabulary.is_public_model(name.substr(0, name.rfind('.')))) return {};
  // PBS names a job's output "NAME.o8812".
  static const base::Regex output_of_job(R"([oe]\d+)");
  return private_stretches(name, [&](std::string_view run) {
    return vocabulary.is_public(run) || is_digest(run) || output_of_job.matches(run);
  });
}

Parts private_parts_of_artifact(const Vocabulary& vocabulary, std::string_view name) {
  const Parts components = components_of(name, "/");
  Parts parts;
  bool is_in_system_tree = false;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const std::string_view component = components[i];
    is_in_system_tree = is_in_system_tree || component == "sys" || component == "proc" ||
                        component == "infiniband" || component == "sos_commands";
    if (i + 1 == components.size() || is_in_system_tree) {
      base::append(parts, private_parts_of_file_name(vocabulary, component));
    } else if (!vocabulary.is_public_folder(component)) {
      Parts stretches = private_stretches(
          component, [&](std::string_view run) { return vocabulary.is_public_folder(run); });
      base::append(parts, stretches.empty() ? Parts{component} : std::move(stretches));
    }
  }
  return parts;
}

}  // namespace gpuforensics::redact
