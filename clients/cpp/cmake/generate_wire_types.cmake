# Generates the IDL's structs without its service, in a namespace that a program's own generated code cannot share.

file(READ ${IDL} idl)
string(FIND "${idl}" "\nservice " service)
string(SUBSTRING "${idl}" 0 ${service} idl)
string(REGEX REPLACE "namespace cpp [^\n]*" "namespace cpp cellar.internal.wire" idl "${idl}")
file(WRITE ${DIRECTORY}/wire.thrift "${idl}")
execute_process(COMMAND ${THRIFT} --gen cpp:moveable_types -out ${DIRECTORY} ${DIRECTORY}/wire.thrift
                COMMAND_ERROR_IS_FATAL ANY)
