// A handler adds the reply's fields, or throws. It may move from the request.
#pragma once

#include "protocol/riak_pb/call.h"

namespace cellar::riak_pb {

// server.cc
Task<> OfferTls(const Call& call);
Task<> LogIn(const Call& call, pb::RpbAuthReq& request);
Task<> Ping(const Call& call);
Task<> GetClientId(const Call& call);
Task<> SetClientId(const Call& call, pb::RpbSetClientIdReq& request);
Task<> GetServerInfo(const Call& call);
Task<> GetPreflist(const Call& call, pb::RpbGetBucketKeyPreflistReq& request);

// objects.cc
Task<> GetObject(const Call& call, pb::RpbGetReq& request);
Task<> PutObject(const Call& call, pb::RpbPutReq& request);
Task<> DeleteKey(const Call& call, pb::RpbDelReq& request);

// listings.cc
Task<> SendBuckets(const Call& call, pb::RpbListBucketsReq& request);
Task<> SendKeys(const Call& call, pb::RpbListKeysReq& request);
Task<> QueryIndex(const Call& call, pb::RpbIndexReq& request);

// properties.cc
Task<> GetBucket(const Call& call, pb::RpbGetBucketReq& request);
Task<> SetBucket(const Call& call, pb::RpbSetBucketReq& request);
Task<> ResetBucket(const Call& call, pb::RpbResetBucketReq& request);
Task<> GetBucketType(const Call& call, pb::RpbGetBucketTypeReq& request);
Task<> SetBucketType(const Call& call, pb::RpbSetBucketTypeReq& request);

// data_types.cc
Task<> FetchDataType(const Call& call, pb::DtFetchReq& request);
Task<> UpdateDataType(const Call& call, pb::DtUpdateReq& request);
Task<> FetchOldCounter(const Call& call, pb::RpbCounterGetReq& request);
Task<> UpdateOldCounter(const Call& call, pb::RpbCounterUpdateReq& request);

}  // namespace cellar::riak_pb
