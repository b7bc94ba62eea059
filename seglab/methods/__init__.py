"""The clustering methods. Each of these files opens with its idea, its equations and its loop:

kmeans.py, som.py, agglomerative.py, divisive.py, gower.py, em.py

The other files check input, choose starts and read results.
"""
