# SPDX-License-Identifier: GPL-2.0
# The layout of the heat map. heatmap.py prepends the variables that are not assigned here.

# In pixels
WIDTH = 860.0; LEFT_MARGIN = 150; RIGHT_MARGIN = 24; BOTTOM_MARGIN = 84
PANEL_HEIGHT = 120; TITLE_HEIGHT = 38
HEIGHT = 1.0 * PANEL_COUNT * (TITLE_HEIGHT + PANEL_HEIGHT) + BOTTOM_MARGIN
# The background is transparent. The text contrasts with both white and near-black.
TEXT_COLOUR = "#747b85"

set terminal svg size WIDTH, HEIGHT font "sans-serif,13" noenhanced
unset key
set border linecolor rgb TEXT_COLOUR
set tics out nomirror scale 0.5 textcolor rgb TEXT_COLOUR
set lmargin at screen LEFT_MARGIN / WIDTH
set rmargin at screen 1 - RIGHT_MARGIN / WIDTH
set xrange [0:DURATION]
set format x ""

# Level -1 is an omitted range of addresses, and level 0 has no samples.
set cbrange [-1:LEVEL_COUNT]
set palette defined (-1 "#57606a", 0 "#10101c", 1 "#3b1a70", 0.35 * LEVEL_COUNT "#8c2981", \
	0.6 * LEVEL_COUNT "#de4968", 0.8 * LEVEL_COUNT "#fe9f6d", LEVEL_COUNT "#fcfdbf")
unset colorbox

set multiplot
do for [panel = 1:PANEL_COUNT] {
	bottom = BOTTOM_MARGIN + (PANEL_COUNT - panel) * (TITLE_HEIGHT + PANEL_HEIGHT)
	set bmargin at screen bottom / HEIGHT
	set tmargin at screen (bottom + PANEL_HEIGHT) / HEIGHT
	set label 1 "TITLE".panel at screen 0.02, screen (bottom + PANEL_HEIGHT + 13) / HEIGHT \
		textcolor rgb TEXT_COLOUR
	if (panel == PANEL_COUNT) {
		set format x "%g"
		set label 2 "Seconds since the first sample" center \
			at graph 0.5, screen 40 / HEIGHT textcolor rgb TEXT_COLOUR
		set label 3 "Brighter is hotter within a panel. Grey rows omit unsampled ranges." \
			center at graph 0.5, screen 16 / HEIGHT font ",12" textcolor rgb TEXT_COLOUR
	}
	eval "set ytics (".value("ADDRESS_LABELS".panel).") font 'monospace,12'"
	eval sprintf("row_count = |$LEVELS%d|; column_count = words($LEVELS%d[1])", panel, panel)
	set yrange [-0.5:row_count - 0.5]
	plot "$LEVELS".panel matrix using (($1 + 0.5) * DURATION / column_count):2:3 with image
}
unset multiplot
