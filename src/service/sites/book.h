#pragma once

#include <google/protobuf/repeated_field.h>
#include <google/protobuf/repeated_ptr_field.h>

#include <string_view>

#include "sites.pb.h"

// The rules for what a site records about itself and the others; no I/O. docs/replication.md has the reasoning.
namespace cellar::sites {

using Members = google::protobuf::RepeatedPtrField<pb::Member>;
using Ids = google::protobuf::RepeatedField<uint64_t>;

inline uint64_t IdOf(const pb::Book& book) { return book.history().site(); }
uint64_t RunOf(const pb::Book& book);
// Null if there is none.
const pb::Member* FindMember(const pb::Book& book, uint64_t id);
pb::Member& EnsureMember(pb::Book& book, uint64_t id);
bool HasPeers(const pb::Book& book);
bool Contains(const pb::History& history, const pb::Moment& moment);

// From the site as this book has it.
pb::Request RequestTo(const pb::Book& book, uint64_t site);
// Whether the member has greeted this site in this run, with a past that nothing heard since contradicts.
bool HasGreetedIn(const pb::Member& member, uint64_t run);

void BeginRun(pb::Book& book, uint64_t run);
// Makes it a new site, which has inherited what the old one held.
// Actors of epochs up to `inherited_epoch` may be known to other sites.
void Fork(pb::Book& book, uint64_t id, uint64_t run, uint64_t inherited_epoch);

// The first run since the history parted from the past that has these runs. Null if they do not tell.
const pb::Moment* FirstRunApart(const pb::History& history, const Ids& runs);

bool NeedsGuide(const pb::Book& book);
// For a site that needs a guide. Another copy may be as stale as this one, so it will do only if all sites are copies.
void NoteCopies(pb::Book& book, const pb::Welcome& welcome);
bool MayGuide(const pb::Book& book, const pb::Welcome& welcome);
// A site that is rejoining takes no reports but its guide's, so this is how it hears that the guide is gone.
void NoteRetirements(pb::Book& book, const pb::Welcome& welcome);

// Throws kRefused if the site has none, and so takes no peers.
void RequireName(const pb::Book& book);
pb::Hello HelloOf(const pb::Book& book);
// False if the site would now ask something else.
bool IsCurrent(const pb::Book& book, const pb::Hello& hello);
// Of the site that sent the welcome. One that is rejoining exchanges keys only with its guide.
bool WillExchange(const pb::Book& book, const pb::Welcome& welcome);
// Notes the caller as a member if it is accepted. Throws kRefused if it never can be.
pb::Welcome Greet(pb::Book& book, const pb::Hello& hello);

// This site and every other, with their reports.
Members MembersOf(const pb::Book& book);
// False if they have a report of this site that it never made.
bool HasOwnPast(const pb::Book& book, const Members& members);
// Call it only once every change that the reports stand for has arrived.
void Learn(pb::Book& book, const Members& members);
// Every site has all that this one had at this tick, and all that they wrote before then has arrived here.
uint64_t StableTick(const pb::Book& book);

// By name or id. Throws kInvalidArgument unless that is exactly one other site.
void Retire(pb::Book& book, std::string_view site);
std::string IdText(uint64_t id);

}  // namespace cellar::sites
