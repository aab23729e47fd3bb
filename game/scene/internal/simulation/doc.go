// Package simulation holds a seeded test of whole scenes. Its schema has two versions,
// in first and second.
package simulation
