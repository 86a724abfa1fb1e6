// Package checkpoint reads and writes the file that a run is resumed from.
//
// The file is CLEWCKPT, the format version and the header's length as little-endian uint32, a JSON header, the arrays'
// bytes, and a CRC-32C of all that. The header's "arrays" gives each one's name, dtype, shape and bytes, in order.
//
// The header's "run" holds:
//
//	steps, config, terms  the step, the settings as TOML, and the names of reward terms added in code
//	init                  a checksum of the policy that the run started from, if any
//	cases, held_out       each case's name, and a CRC-32C of each of its parts
//	scaling               as in the policy
//	totals, endings       the running sums behind the logs, by name
//	other_ranks           the totals and endings of each rank after the first
//	best                  the step and score of the best policy
//
// The arrays are the states of the programs, by name:
//
//   - The weights, as in the policy, and "best policy", which is the bytes of best.safetensors.
//   - "AdamW moments", each with the weights joined in the order of the policy file's bytes, and "AdamW steps".
//   - "environment clock", "rollout clock" and "update clock". With the seed, these are all the random state.
//   - Each lane's episode: "case", "reversed", "time limit", "goal", "other goal", "symmetry", "position", "last move", "steps",
//     "stalled steps", "best progress", "return", "wall sum" and "length", and any "network state".
//   - "path mask" and "visited peaks", as ops.MaskStore.MarshalBinary describes.
//   - Any state of a reward term.
//
// With several ranks, rank 0's episodes, masks and environment clock go by these names, and rank N's have "rank N/" in front.
package checkpoint
