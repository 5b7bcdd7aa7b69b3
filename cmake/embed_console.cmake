# Writes OUTPUT, a source file that holds the text files of DIRECTORY.
file(GLOB names RELATIVE ${DIRECTORY} ${DIRECTORY}/*)
set(rows "")
foreach(name ${names})
  file(READ ${DIRECTORY}/${name} text)
  string(APPEND rows "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"protocol/admin/console_files.h\"

std::span<const cellar::admin::ConsoleFile> cellar::admin::ConsoleFiles() {
  static const ConsoleFile kFiles[] = {
${rows}  };
  return kFiles;
}
")
