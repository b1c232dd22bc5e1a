coldbrew_layer(lir DEPENDS coldbrew_base)
