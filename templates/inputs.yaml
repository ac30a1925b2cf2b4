# The values that the charts require, for a root Application that is applied with kubectl. After a
# handover Terraform passes them instead. This file is yours: once you edit it, tf2argo leaves it alone.
#
