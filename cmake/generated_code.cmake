set(GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED_DIR})

# A library of the messages in one .proto file.
function(add_protobuf_library target proto)
  get_filename_component(name ${proto} NAME_WE)
  get_filename_component(directory ${proto} DIRECTORY)
  add_custom_command(
    OUTPUT ${GENERATED_DIR}/${name}.pb.cc ${GENERATED_DIR}/${name}.pb.h
    COMMAND protobuf::protoc --cpp_out=${GENERATED_DIR} -I${directory} ${proto}
    DEPENDS ${proto})
  add_library(${target} STATIC ${GENERATED_DIR}/${name}.pb.cc)
  target_include_directories(${target} SYSTEM PUBLIC ${GENERATED_DIR})
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf-lite)
endfunction()

# A library of the types, arguments and results of one service in idl/.
function(add_thrift_library target name service)
  set(idl ${PROJECT_SOURCE_DIR}/idl/${name}.thrift)
  set(adapt ${PROJECT_SOURCE_DIR}/cmake/adapt_thrift_code.cmake)
  set(sources ${GENERATED_DIR}/${name}_types.cpp ${GENERATED_DIR}/${service}.cpp)
  add_custom_command(
    OUTPUT ${sources} ${GENERATED_DIR}/${name}_types.h ${GENERATED_DIR}/${service}.h
    COMMAND ${THRIFT_COMPILER} --gen cpp:no_skeleton,moveable_types -out ${GENERATED_DIR} ${idl}
    COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${GENERATED_DIR} -DNAME=${name} -DSERVICE=${service} -P ${adapt}
    DEPENDS ${idl} ${adapt})
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} SYSTEM PUBLIC ${GENERATED_DIR})
  target_link_libraries(${target} PUBLIC ${THRIFT_LIBRARY} Boost::headers)
endfunction()

# Builds the console's files into a target.
function(add_console_files target directory)
  set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_console.cmake)
  set(source ${GENERATED_DIR}/console_files.cc)
  file(GLOB files CONFIGURE_DEPENDS ${directory}/*)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${directory} -DOUTPUT=${source} -P ${embed}
    DEPENDS ${files} ${embed})
  target_sources(${target} PRIVATE ${source})
endfunction()
