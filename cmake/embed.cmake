# Writes a C++ file in which FUNCTION, declared in HEADER, returns the files that match PATTERN. Run as a script,
# with those and OUTPUT.

file(GLOB_RECURSE paths ${PATTERN})
set(embedded "")
foreach(path IN LISTS paths)
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" text)
  string(APPEND embedded "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()

file(WRITE "${OUTPUT}" "#include \"${HEADER}\"

std::span<const pricefeed::EmbeddedFile> ${FUNCTION}() {
  static constexpr pricefeed::EmbeddedFile files[] = {
${embedded}  };
  return files;
}
")
