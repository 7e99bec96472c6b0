#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "simulator/options.hpp"

int main(int argc, char** argv) {
  namespace base = gpuforensics::base;
  namespace simulator = gpuforensics::simulator;
  if (argc < 2 || argv[1][0] == '-' || base::contains(argv[1], "=")) {
    fmt::print(
        stderr,
        "usage: simulate FOLDER [NAME=VALUE...]\n\n"
        "Writes a synthetic incident into a new FOLDER, and prints the verdict that it should get.\n\n{}",
        simulator::scenario_usage());
    return 2;
  }
  try {
    if (std::filesystem::exists(argv[1]) && !std::filesystem::is_empty(argv[1])) {
      throw base::Error(argv[1], "it is not empty", "Name a new folder.");
    }
    const simulator::Scenario scenario =
        simulator::parse_scenario(base::join(std::vector<std::string>(argv + 2, argv + argc), " "));
    fmt::print("{}", simulator::expected_json(simulator::simulate_into(scenario, argv[1])));
    return 0;
  } catch (const base::Error& error) {
    fmt::print(stderr, "simulate: {}\n{}\n", error.what(), error.remedy());
  } catch (const std::filesystem::filesystem_error& error) {
    fmt::print(stderr, "simulate: {}\n", error.what());
  }
  return 2;
}
