// Package plan turns steps into a [Plan]: launches in order, with a place in one arena for each result. It knows no
// device and no particular op.
//
// A [Builder] records steps over views of arrays, and merges equal ones. [New] then runs six passes, a file each:
//   - order drops dead steps, and puts the readers of a version of state before the write that ends it;
//   - guard marks the steps that only one branch of a Select needs;
//   - fuse joins elementwise steps into chains, unless that would carry one past a write of what it reads;
//   - fold moves a ReLU, or its gradient, into the product before it;
//   - group joins small launches that keep to the rows of a batch, which rows decides;
//   - arena places each array by its lifetime.
//
// A [Device] loads the plan.
package plan
