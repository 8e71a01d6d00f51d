// Package testkit holds what the tests of several packages need.
package testkit

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the module's folder.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	tb.Fatal("no go.mod above the working directory")
	return ""
}

// Shared returns the path of a reference file in the folder "shared" beside the module.
func Shared(tb testing.TB, name ...string) string {
	tb.Helper()
	dir := filepath.Join(Root(tb), "..", "shared")
	if _, err := os.Stat(dir); err != nil {
		Missing(tb, "the reference folder ../shared")
	}
	return filepath.Join(append([]string{dir}, name...)...)
}

// Missing skips a test that needs something absent. Under .ci/run, which installs it all, it fails.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("TACIT_TEST_ALL") != "" {
		tb.Fatalf("%s is missing on %s, and TACIT_TEST_ALL forbids skipping", what, runtime.GOOS)
	}
	tb.Skipf("needs %s", what)
}
