package cli

import "github.com/spf13/pflag"

// outFlags are the flags of a command that writes a report.
type outFlags struct {
	dir  string
	none bool
}

func (o *outFlags) bind(set *pflag.FlagSet) {
	set.StringVar(&o.dir, "out", "tacit-out", "`folder` for the report")
	set.BoolVar(&o.none, "no-report", false, "write no report")
}
