#pragma once

#include <filesystem>
#include <optional>

#include "cli/remote.h"

// The commands print their result, and throw what goes wrong.
namespace cellar {

class Backups;
class Engine;

// Lets a server's engine be backed up into the directory, if one is named.
void OfferBackups(Backups& backups, Engine& engine, const std::filesystem::path& directory);

void BackUpServer(const Remote& admin, std::optional<size_t> keep);
void BackUpStoppedStore(const std::filesystem::path& data, const std::filesystem::path& backups,
                        std::optional<size_t> keep);
void ListBackups(const std::filesystem::path& backups);
// Without an id, all of them.
void VerifyBackups(const std::filesystem::path& backups, std::optional<uint32_t> id);
void DeleteBackup(const std::filesystem::path& backups, uint32_t id);
// Without an id, the newest.
void RestoreBackup(const std::filesystem::path& backups, std::optional<uint32_t> id, const std::filesystem::path& data);

}  // namespace cellar
