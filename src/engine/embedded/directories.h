#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "base/file_descriptor.h"

// What data directories and directories of backups have in common. These throw kRefused.
namespace cellar::embedded {

// Does nothing if it exists. Only its owner can read a new one.
void CreatePrivateDirectory(const std::filesystem::path& path);

enum class Sharing : uint8_t { kExclusive, kShared };

// The lock lasts as long as the result, which is absent if somebody else is in the way.
std::optional<FileDescriptor> TryLockDirectory(const std::filesystem::path& path, Sharing sharing);

bool HoldsOnly(const std::filesystem::path& directory, std::initializer_list<std::string_view> names);

// Replaces the file's contents, and syncs them and its name.
void WriteDurably(const std::filesystem::path& path, std::string_view text);
// Syncs its entries, and its own in its parent.
void SyncDirectory(const std::filesystem::path& path);

}  // namespace cellar::embedded
