package bundle

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// install returns a node_modules folder with esbuild and the client's dependencies, at the
// versions in the client's lock file. Many processes may call it at once.
func install(client string) (string, error) {
	lock, err := os.ReadFile(filepath.Join(client, "package-lock.json"))
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "gamewire-examples", fmt.Sprintf("%.16x", sha256.Sum256(lock)))
	modules := filepath.Join(dir, "node_modules")
	if exists(modules) {
		return modules, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}

	// Only a finished install is moved into place.
	draft, err := os.MkdirTemp(dir, "draft")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := writeProject(draft, lock); err != nil {
		return "", err
	}
	npm := exec.Command("npm", "ci", "--prefer-offline", "--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts")
	npm.Dir = draft
	if _, err := run(npm); err != nil {
		return "", err
	}
	if err := os.Rename(filepath.Join(draft, "node_modules"), modules); err != nil && !exists(modules) {
		return "", err
	}
	return modules, nil
}

// writeProject makes an npm project that leaves out the client's test tools, which are most of its lock file.
func writeProject(dir string, lock []byte) error {
	var locked struct {
		Packages map[string]struct{ Dependencies, DevDependencies map[string]string }
	}
	if err := json.Unmarshal(lock, &locked); err != nil {
		return fmt.Errorf("package-lock.json: %w", err)
	}
	client := locked.Packages[""]
	client.Dependencies["esbuild"] = client.DevDependencies["esbuild"]
	manifest, err := json.Marshal(map[string]any{"dependencies": client.Dependencies})
	return errors.Join(err,
		os.WriteFile(filepath.Join(dir, "package.json"), manifest, 0o666),
		os.WriteFile(filepath.Join(dir, "package-lock.json"), lock, 0o666))
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
