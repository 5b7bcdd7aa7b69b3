#pragma once

#include <rocksdb/file_system.h>

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "base/file_descriptor.h"
#include "engine/embedded/options.h"

// What data directories and directories of backups have in common. These throw kRefused.
namespace cellar::embedded {

// All that has to last is written and synced through this, so that a test can cut the power.
inline std::shared_ptr<rocksdb::FileSystem> DiskOf(const Options& options) {
  return options.file_system ? options.file_system : rocksdb::FileSystem::Default();
}

// Does nothing if it exists. Only its owner can read a new one.
void CreatePrivateDirectory(const std::filesystem::path& path);

enum class Sharing : uint8_t { kExclusive, kShared };

// The lock lasts as long as the result, which is absent if somebody else is in the way.
std::optional<FileDescriptor> TryLockDirectory(const std::filesystem::path& path, Sharing sharing);

bool HoldsOnly(const std::filesystem::path& directory, std::initializer_list<std::string_view> names);

// Replaces the file's contents, and syncs them and its name.
void WriteDurably(rocksdb::FileSystem& disk, const std::filesystem::path& path, std::string_view text);
void RenameDurably(rocksdb::FileSystem& disk, const std::filesystem::path& from, const std::filesystem::path& to);
// Syncs its entries, and the way to it on its file system: a start that was killed may have made any part of that.
void SyncDirectory(rocksdb::FileSystem& disk, const std::filesystem::path& path);
// The first of those, without throwing.
rocksdb::IOStatus SyncEntries(rocksdb::FileSystem& disk, const std::filesystem::path& directory);

}  // namespace cellar::embedded
