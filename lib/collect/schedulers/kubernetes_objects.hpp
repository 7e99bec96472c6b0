#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "collect/context.hpp"

namespace gpuforensics::collect {

/// What one `kubectl get` gave, without the values that may be secret.
struct KubeObjects {
  base::Json items = base::Json::array();
  bundle::Record record;

  bool ok() const { return record.status == Status::stored; }
  /// The cluster answered, but has no such kind or does not let this user see it.
  bool is_unavailable() const;
};

/// The objects above a pod or a job, the nearest first.
struct OwnerChain {
  std::vector<const base::Json*> owners;
  /// If not, the last one could not be read, and has only what the reference to it says.
  bool is_whole = true;
};

/// Reads the objects of one namespace, or of all.
class KubeCluster {
 public:
  /// An empty `name_space` is that of kubectl's context.
  KubeCluster(std::string name_space, const Context& context, bool all_namespaces = false);

  KubeObjects get(std::vector<std::string> arguments) const;
  /// Every object of a resource, such as "pods". The cluster is asked once.
  const KubeObjects& all_of(const std::string& resource);

  /// Follows the owner references up from `object`. Each kind on the way is listed once.
  OwnerChain owners_above(const base::Json& object);
  /// The object that a reference of `child` names. If it cannot be read, `is_whole` is false.
  OwnerChain referred_to(const base::Json& reference, const base::Json& child);

  /// Stores them as workload/`file`, or a gap if they could not be read.
  void store(const KubeObjects& objects, std::string_view file) const;

 private:
  std::string namespace_;
  const Context& context_;
  bool all_namespaces_;
  std::map<std::string, KubeObjects> lists_;
  std::map<std::string, const base::Json*> by_uid_;
  std::deque<base::Json> unread_owners_;
};

/// The object that stands for the job of a pod with these owners: the outermost of a known kind, or else the
/// outermost. Null if there are none.
const base::Json* job_among(const OwnerChain& chain);

/// The name of the Kueue Workload of a pod that Kueue admits in a group, or "".
std::string pod_group_of(const base::Json& pod);

/// Whether a container asks for a GPU of any vendor.
bool asks_for_gpus(const base::Json& container);

}  // namespace gpuforensics::collect
