# Writes the C++ file behind core/base/os/build_info.hpp. Run as a script, with ROOT, VERSION and OUTPUT.

file(GLOB_RECURSE sources "${ROOT}/core/*.cpp" "${ROOT}/core/*.hpp" "${ROOT}/config/presets/*.toml"
     "${ROOT}/config/languages/*.toml")
set(digest "${VERSION}")
foreach(source IN LISTS sources)
  file(SHA256 "${source}" source_digest)
  string(SHA256 digest "${digest}${source_digest}")
endforeach()

file(WRITE "${OUTPUT}" "#include \"base/os/build_info.hpp\"

namespace pricefeed::build_info {

std::string_view version() { return \"${VERSION}\"; }
std::string_view source_digest() { return \"${digest}\"; }

}  // namespace pricefeed::build_info
")
