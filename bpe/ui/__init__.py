"""The app: Streamlit, Plotly and the browser. Workers import this package, so it stays empty."""
