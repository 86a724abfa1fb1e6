// Package tfevents encodes scalars as TensorBoard's event files hold them: Event messages in TFRecord frames.
package tfevents
