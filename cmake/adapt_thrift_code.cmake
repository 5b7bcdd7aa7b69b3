# Adapts what Thrift's compiler wrote for one service.

foreach(source ${NAME}_types.cpp ${SERVICE}.cpp)
  file(READ ${DIRECTORY}/${source} code)

  # Its error for a missing field does not say which.
  string(REGEX REPLACE
    "if \\(!isset_([A-Za-z0-9_]+)\\)\n +throw TProtocolException\\(TProtocolException::INVALID_DATA\\)"
    "if (!isset_\\1) throw TProtocolException(TProtocolException::INVALID_DATA, \"required field '\\1' is missing\")"
    code "${code}")

  # The clients and the blocking server come last. Cellar uses neither, and they are most of the compile time.
  string(REGEX MATCH "\n[^\n]* ${SERVICE}Client::" first_client_method "${code}")
  if(first_client_method)
    string(FIND "${code}" "${first_client_method}" end)
    string(SUBSTRING "${code}" 0 ${end} code)
    string(APPEND code "\n}}\n")
  endif()

  file(WRITE ${DIRECTORY}/${source} "${code}")
endforeach()

# Generated code stores whatever number arrives in an enum, which is defined only if its type is fixed.
file(READ ${DIRECTORY}/${NAME}_types.h code)
string(REPLACE "enum type {" "enum type : int32_t {" code "${code}")
file(WRITE ${DIRECTORY}/${NAME}_types.h "${code}")
