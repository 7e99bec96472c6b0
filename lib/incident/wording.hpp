#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "incident/incident.hpp"

namespace gpuforensics::incident {

using FieldReader = std::function<std::string(std::string_view name)>;

/// Replaces each {field}. Text in [brackets] drops out if a field in it is empty; a backslash escapes.
/// `complete` is cleared if a field outside brackets is empty.
std::string fill_template(std::string_view text, const FieldReader& field, bool* complete = nullptr);

/// A part of a place by its name in rules, such as "rank", or a phrase made of them: "who" ("rank 19 on
/// node-03"), "device" ("GPU 3 (0000:5d:00.0) on node-02") or "adapter". Empty for any other name.
std::optional<std::string> place_field(const extract::Place& place, std::string_view name);

/// An event's own field, a part of its place, or its kind's default.
std::string event_field(const PlacedEvent& event, std::string_view name);

/// "ranks 0-18,20-31", "gpu[01-04]", or "" where neither is known. Long lists are cut short.
std::string name_group(const std::vector<base::Rank>& ranks, const std::vector<std::string>& hosts);
std::string name_hosts(const std::vector<std::string>& hosts);

/// Fills a kind's `says` for one event, or for a group of like events that `first` stands for.
/// `gpus` is how many of one host's the group is about, if several.
std::string describe(std::string_view says, const FieldReader& first,
                     const std::vector<base::Rank>& ranks = {}, const std::vector<std::string>& hosts = {},
                     std::size_t gpus = 0);

/// With a capital, unless it starts with a name, and a full stop.
std::string as_sentence(std::string clause);

}  // namespace gpuforensics::incident
