#include "worker/shaders/shader.hpp"

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/system/supervision.hpp"
#include "base/text.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/options.hpp"
#include "worker/compile/program_cache.hpp"
#include "worker/shaders/requests.hpp"

namespace kerf {
namespace {

Shader ask_helper(const char* step, const nlohmann::json& request, const ProgramSource& source) {
  using namespace std::chrono_literals;
  const Path helper = program_folder() / "kerf-shader";
  const std::string version = file_version(helper);
  if (version.empty()) throw CaseError(Status::skipped, "this kerf was built without Vulkan");
  const std::string message = as_message(request);
  const std::string key = join({"shader", step, version, message}, "\n");
  const ProgramCache cache(current_environment());
  if (const auto kept = cache.load(key)) return nlohmann::json::from_msgpack(*kept);

  const Descriptor file = make_scratch_file();
  const std::string path = path_for_children(file);
  write_file(path, message);
  const Ending ending =
      supervise({{helper, step, path}, current_environment()}, 5min, limits::error_text_bytes);
  if (!ending.is_clean()) {
    const bool has_refused = ending.exit && ending.exit->code == 1;
    throw CaseError(Status::failed, "{}{}: {}", source.name,
                    source.options.empty() ? "" : fmt::format(" with options '{}'", source.options),
                    has_refused   ? trimmed(ending.err)
                    : ending.exit ? "the shader's compiler " + describe(*ending.exit)
                                  : "the shader's compiler did not end");
  }
  const std::string answer = read_file(path, std::size_t{1} << 30);
  cache.store(key, answer);
  return nlohmann::json::from_msgpack(answer);
}

// They are spelt as glslc spells them. OpenCL's are passed over, as one text serves all languages.
void read_shader_options(const std::vector<std::string>& words, GlslRequest& glsl,
                         ReflectionRequest& reflection) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    std::string word = words[at];
    if ((word == "--spec" || word == "--target-env") && at + 1 < words.size())
      word += "=" + words[++at];
    if (word.starts_with("--spec=")) {
      reflection.constants.push_back(word.substr(word.find('=') + 1));
    } else if (word == "-O" || word == "-O0") {
      reflection.optimises = word == "-O";
    } else if (word.substr(0, word.size() - 1) == "--target-env=vulkan1." && word.back() >= '0' &&
               word.back() <= '3') {
      glsl.vulkan_minor = word.back() - '0';
    } else if (!word.starts_with("-cl-")) {
      throw CaseError(Status::failed,
                      "a shader takes no option {}; it takes -D, -U, -I, -O, --spec NAME=VALUE, "
                      "and --target-env=vulkan1.0 to vulkan1.3",
                      word);
    }
  }
}

void add_files(const ProgramSource& source, GlslRequest& glsl) {
  const compile::Headers headers(source);
  const auto find = [&](const std::string& name, const compile::SourceFile& from) {
    auto found = headers.find(name, from);
    if (found) glsl.included[from.name][name] = found->name;
    return found;
  };
  for (auto& file : compile::find_inclusions({source.name, source.text}, find).files)
    glsl.texts[file.name] = std::move(file.text);
}

}  // namespace

Shader compile_shader(const ProgramSource& source, const std::string& kernel,
                      const std::vector<std::string>& constants) {
  const compile::Options options = compile::read_options(source.options);
  GlslRequest glsl{source.name, compile::macro_directives({.macros = options.macros})};
  ReflectionRequest reflection{source.text, kernel};
  read_shader_options(options.others, glsl, reflection);
  reflection.constants.insert(reflection.constants.end(), constants.begin(), constants.end());
  if (source.language == Language::spirv) return ask_helper("reflect", reflection, source);

  if (is_name(kernel)) glsl.preamble += fmt::format("#define KERNEL_{} 1\n", kernel);
  add_files(source, glsl);
  Shader compiled = ask_helper("compile", glsl, source);
  reflection.spirv = std::move(compiled.spirv);
  Shader shader = ask_helper("reflect", reflection, source);
  shader.compile_ns = compiled.compile_ns;
  return shader;
}

}  // namespace kerf
