"""The five stages of Zmandar et al., 2021, which train the summariser of long documents."""
