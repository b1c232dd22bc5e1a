# Entry points for people. The build itself is CMake's: see CMakePresets.json.
BUILD := build/release

.PHONY: all dependencies demo test lint format clean

all: $(BUILD)/build.ninja
	cmake --build $(BUILD)

dependencies:
	@scripts/install-dependencies

$(BUILD)/build.ninja: | dependencies
	cmake --preset release

demo: all
	@scripts/demo

test: all
	cmake --build $(BUILD) --target unit_tests
	ctest --test-dir $(BUILD) --output-on-failure --parallel $$(nproc)

lint: $(BUILD)/build.ninja
	@scripts/install-dependencies --linters
	scripts/lint

format:
	@scripts/install-dependencies --linters
	scripts/lint --fix

clean:
	rm -rf build
