#pragma once

#include <stdexcept>

namespace cellar::inline client {

// The base of what this library throws. A write of one row that throws anything but OutcomeUnknown was not applied.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The request is malformed, or the table's schema or contents forbid it. Sending it again will not help.
class Refused : public Error {
 public:
  using Error::Error;
};

// The server lacks the feature, as HBase's gateway lacks bounded increments.
class Unsupported : public Refused {
 public:
  using Refused::Refused;
};

// The login failed, the user lacks the right, or the server's certificate does not pass.
class Denied : public Refused {
 public:
  using Refused::Refused;
};

// The retries ran out and nothing was changed. Trying later is safe.
class Unavailable : public Error {
 public:
  using Error::Error;
};

// The write may have been applied, or may yet be. Calling again could apply it twice.
class OutcomeUnknown : public Error {
 public:
  using Error::Error;
};

// A number does not fit its key part, or bytes are not the key or value that they were read as.
class CodecError : public Error {
 public:
  using Error::Error;
};

}  // namespace cellar::inline client
