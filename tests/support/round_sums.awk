# SPDX-License-Identifier: GPL-2.0-only
# Rounds the mean and stddev columns of a CSV table to 10 digits. They are summed in long double,
# whose width differs between architectures; every other column has to agree exactly.
BEGIN { FS = OFS = "," }
NR == 1 {
	for (i = 1; i <= NF; i++)
		if ($i == "mean" || $i == "stddev")
			summed[i]
}
NR > 1 {
	for (i in summed)
		$i = sprintf("%.10g", $i)
}
{ print }
