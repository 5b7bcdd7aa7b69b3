#pragma once

#include <string_view>

#include "service/keys/bucket_props.h"

// Checks of properties that another site has stored. They throw kInvalidArgument or kTooLarge.
namespace cellar {

// Each property that is known must have a value as this site would store it.
void ValidateChosenProps(const JsonProps& chosen);
// For a row that holds properties.
void ValidateStoredProps(std::string_view row, std::string_view value);

}  // namespace cellar
