// Runs the verifier on a class that is being linked.
#pragma once

namespace coldbrew {

class Thread;
struct Class;

// Throws and returns false to refuse the class. Loads the classes that it must compare, without linking them.
bool VerifyLoadedClass(Thread& thread, Class* klass);

}  // namespace coldbrew
