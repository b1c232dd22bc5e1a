// Verifies class files from before stack maps, with the JDK's libverify, which infers the types.
#pragma once
#include <string_view>

namespace coldbrew {

class Thread;
struct Class;

// Throws and returns false to refuse the class.
bool VerifyByInference(Thread& thread, Class* klass);

// The class that a name in `from`'s constant pool means. A hidden class is known to no loader, but does name itself.
Class* LoadAsSeenBy(Thread& thread, Class* from, std::string_view name);

}  // namespace coldbrew
