// How a unit's symbols and call sites are named in the object file: one of these letters, then the number.
#pragma once

namespace coldbrew::backend::optimizing {

inline constexpr char kEntryName[] = "unit";
// In LLVM IR, a call's site is this attribute's value. Optimisations would drop metadata.
inline constexpr char kSiteAttribute[] = "site";
inline constexpr char kValuePrefix = 'v';
inline constexpr char kDisplacementPrefix = 'd';
inline constexpr char kCalleePrefix = 'c';
inline constexpr char kCallSitePrefix = 'r';

}  // namespace coldbrew::backend::optimizing
