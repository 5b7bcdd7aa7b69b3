#include "cli/config_file.h"

#include "base/error.h"
#include "base/toml_file.h"

namespace cellar {
namespace {

std::string TextOf(const toml::node& node, const Setting& setting) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  throw Error(Code::kInvalidArgument, "{}: {} must be a string, a number, true, false or a list of those{}",
              setting.origin, Quoted(setting.key), node.is_table() ? "; the file has no sections" : "");
}

}  // namespace

std::vector<Setting> ReadConfigFile(const std::filesystem::path& path) {
  std::vector<Setting> settings;
  for (const auto& [key, node] : ReadTomlFile(path)) {
    Setting setting{std::string(key.str()), {}, fmt::format("{} line {}", path.native(), key.source().begin.line)};
    if (const toml::array* list = node.as_array()) {
      for (const toml::node& item : *list) setting.values.push_back(TextOf(item, setting));
    } else {
      setting.values.push_back(TextOf(node, setting));
    }
    settings.push_back(std::move(setting));
  }
  return settings;
}

}  // namespace cellar
