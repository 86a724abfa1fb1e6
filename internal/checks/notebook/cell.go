package notebook

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// A block is a code cell rewritten as the statements of a Go function.
type block struct {
	imports []importSpec
	// The text is statements + last, where last is the final expression if the cell ends in one.
	statements, last string
	variables        []string // declared at the top level
	display          bool     // last has a value
}

type importSpec struct{ name, path string }

func (b *block) importsPath(path string) bool {
	return slices.ContainsFunc(b.imports, func(spec importSpec) bool { return spec.path == path })
}

// lineDirective makes the compiler and stack traces place what follows at a line of a cell.
func lineDirective(cell, line int) string {
	return fmt.Sprintf("/*line notebook/cell-%d:%d*/", cell, line)
}

// pieces cuts source after each semicolon, written or implied, that is outside all brackets. A declaration is then
// one piece, though a statement may be several. Each piece comes with the first of its tokens.
func pieces(source string) (texts []string, firsts []token.Token) {
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, []byte(source), nil, 0) // the parser reports errors
	start, depth, first := 0, 0, token.ILLEGAL
	for {
		pos, tok, _ := s.Scan()
		if first == token.ILLEGAL {
			first = tok
		}
		switch tok {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		case token.SEMICOLON:
			if depth == 0 {
				end := file.Offset(pos)
				if end < len(source) && (source[end] == ';' || source[end] == '\n') {
					end++
				}
				texts, firsts = append(texts, source[start:end]), append(firsts, first)
				start, first = end, token.ILLEGAL
			}
		case token.EOF:
			return append(texts, source[start:]), append(firsts, first)
		}
	}
}

// parseCell rewrites the source of the code cell with the given number.
func parseCell(number int, source string) (*block, error) {
	b := &block{}
	body, line := lineDirective(number, 1), 1
	texts, firsts := pieces(source)
	for i, text := range texts {
		rewritten := text
		if firsts[i] == token.IMPORT || firsts[i] == token.FUNC {
			var err error
			if rewritten, err = b.rewriteDeclaration(text, number, line); err != nil {
				return nil, err
			}
		}
		body, line = body+rewritten, line+strings.Count(text, "\n")
	}

	const prefix = "package p; func _() {"
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", prefix+body+"\n}", parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	statements := file.Decls[0].(*ast.FuncDecl).Body.List
	b.statements = body
	for i, statement := range statements {
		b.variables = append(b.variables, declaredVariables(statement)...)
		if _, ok := statement.(*ast.ExprStmt); ok && i == len(statements)-1 {
			from, to := files.Position(statement.Pos()).Offset-len(prefix), files.Position(statement.End()).Offset-len(prefix)
			b.statements, b.last = body[:from], body[from:to]
		}
	}
	return b, nil
}

// rewriteDeclaration returns statements to stand for a declaration of imports or of a function, which begins at
// the given line. Anything else, such as a call of a function literal, comes back unchanged.
func (b *block) rewriteDeclaration(text string, cell, line int) (string, error) {
	prefix := "package p;" + lineDirective(cell, line)
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", prefix+text, parser.SkipObjectResolution)
	if err != nil {
		return text, nil
	}
	f, ok := file.Decls[0].(*ast.FuncDecl)
	if !ok {
		for _, spec := range file.Imports {
			var imported importSpec
			imported.path, _ = strconv.Unquote(spec.Path.Value) // the parser has checked it
			if imported.path == "unsafe" {
				return "", lacks(files.Position(spec.Pos()), "package unsafe")
			}
			if spec.Name != nil {
				imported.name = spec.Name.Name
			}
			b.imports = append(b.imports, imported)
			if b.importsPath("gorgonia.org/gorgonia") && b.importsPath("gorgonia.org/tensor") {
				return "", lacks(files.Position(spec.Pos()), "a way to import Gorgonia and tensor in one cell")
			}
		}
		return strings.Repeat("\n", strings.Count(text, "\n")), nil
	}

	if f.Recv != nil {
		return "", lacks(files.Position(f.Pos()), typesWithMethods)
	} else if f.Type.TypeParams != nil {
		return "", lacks(files.Position(f.Pos()), generics)
	}
	// The variable is declared first, so that the function can call itself.
	from, to := files.Position(f.Type.Params.Pos()), files.Position(f.Type.End())
	literal := text[from.Offset-len(prefix):]
	return fmt.Sprintf("%[1]svar %[2]s func%[3]s; %[1]s%[2]s = func%[4]s",
		lineDirective(cell, from.Line), f.Name.Name, literal[:to.Offset-from.Offset], literal), nil
}

func declaredVariables(statement ast.Stmt) (names []string) {
	add := func(e ast.Expr) {
		if name, ok := e.(*ast.Ident); ok && name.Name != "_" {
			names = append(names, name.Name)
		}
	}
	switch s := statement.(type) {
	case *ast.AssignStmt:
		if s.Tok == token.DEFINE {
			for _, e := range s.Lhs {
				add(e)
			}
		}
	case *ast.DeclStmt:
		if d := s.Decl.(*ast.GenDecl); d.Tok == token.VAR {
			for _, spec := range d.Specs {
				for _, name := range spec.(*ast.ValueSpec).Names {
					add(name)
				}
			}
		}
	}
	return names
}
