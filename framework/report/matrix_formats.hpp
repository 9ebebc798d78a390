// Matrices as text, Markdown and JSON.
#pragma once

#include <span>
#include <string>

#include "report/views/matrix.hpp"

namespace kerf {

std::string matrices_text(std::span<const Matrix> matrices);
std::string matrices_markdown(std::span<const Matrix> matrices);
std::string matrices_json(std::span<const Matrix> matrices);

// Why a cell that is ok has no ratio, or what its ratio must be read with. It may be empty.
std::string cell_note(const MatrixRow& row, const MatrixCell& cell);

}  // namespace kerf
