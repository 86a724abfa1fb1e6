package notebook

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
)

const (
	generics         = "generics"
	typesWithMethods = "new types with methods"
)

func lacks(at token.Position, construct string) error {
	return fmt.Errorf("%s:%d: gophernotes lacks %s", filepath.Base(at.Filename), at.Line, construct)
}

// checkSupported returns an error that names each use of a construct that gophernotes lacks.
// Those that only a declaration can hold have been refused by parseCell.
func checkSupported(files *token.FileSet, file *ast.File, info *types.Info) error {
	var errs []error
	for node := range ast.Preorder(file) {
		if construct := unsupported(node, info); construct != "" {
			errs = append(errs, lacks(files.Position(node.Pos()), construct))
		}
	}
	return errors.Join(errs...)
}

// unsupported names the construct that a node is, if gophernotes lacks it.
func unsupported(node ast.Node, info *types.Info) string {
	switch n := node.(type) {
	case *ast.Ident:
		if _, instantiated := info.Instances[n]; instantiated {
			return generics + ", which " + n.Name + " needs"
		}
		if _, builtin := info.Uses[n].(*types.Builtin); builtin && (n.Name == "min" || n.Name == "max" || n.Name == "clear") {
			return "the builtin " + n.Name
		}
	case *ast.CallExpr:
		name, _ := ast.Unparen(n.Fun).(*ast.Ident)
		if info.Uses[name] == types.Universe.Lookup("new") && len(n.Args) == 1 && info.Types[n.Args[0]].IsValue() {
			return "new of an expression"
		}
	case *ast.BranchStmt:
		if n.Tok == token.GOTO {
			return "goto"
		}
	case *ast.TypeSpec:
		if n.TypeParams != nil {
			return generics
		}
		// A type declared in a function gets methods by embedding, or by being an interface.
		if object := info.Defs[n.Name]; object != nil && !n.Assign.IsValid() {
			if t := object.Type(); types.NewMethodSet(t).Len()+types.NewMethodSet(types.NewPointer(t)).Len() > 0 {
				return typesWithMethods
			}
		}
	case *ast.RangeStmt:
		if t := info.TypeOf(n.X); t != nil {
			switch t := t.Underlying().(type) {
			case *types.Signature:
				return "range over a function"
			case *types.Basic:
				if t.Info()&types.IsInteger != 0 {
					return "range over an integer"
				}
			}
		}
	}
	return ""
}
