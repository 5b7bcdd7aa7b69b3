#include "monitor/operation.h"

#include <map>
#include <memory>
#include <mutex>

namespace cellar::monitor {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<std::pair<std::string_view, std::string_view>, std::unique_ptr<Operation>> operations;
};

Registry& TheRegistry() {
  static Registry registry;
  return registry;
}

}  // namespace

Operation& OperationNamed(std::string_view protocol, std::string_view name) {
  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  std::unique_ptr<Operation>& operation = registry.operations[{protocol, name}];
  if (!operation) operation = std::make_unique<Operation>(protocol, name);
  return *operation;
}

std::vector<const Operation*> AllOperations() {
  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  std::vector<const Operation*> all;
  all.reserve(registry.operations.size());
  for (const auto& [names, operation] : registry.operations) all.push_back(operation.get());
  return all;
}

}  // namespace cellar::monitor
